package io.proverb.smbj;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.hierynomus.mssmb2.SMB2MessageCommandCode;
import com.hierynomus.protocol.transport.TransportException;
import com.hierynomus.smb.SMBBuffer;
import com.hierynomus.smbj.common.SMBRuntimeException;
import com.hierynomus.smbj.connection.NegotiatedProtocol;
import com.hierynomus.smbj.share.TreeConnect;
import io.proverb.BufferDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransportTest extends SmbjFixture {
  @Test
  void shouldKeepTheFileApiWithinEachDirectionsMessageLimit() throws IOException {
    open();
    byte[] content = random(MIB + 1);
    file.write(content, 0);
    try (InputStream in = file.getInputStream()) {
      assertArrayEquals(content, in.readAllBytes());
    }

    assertArrayEquals(content, onServer());
    NegotiatedProtocol sizes = connection.getNegotiatedProtocol();
    assertEquals(
        List.of(262_144, 131_072, 131_072),
        List.of(sizes.getMaxReadSize(), sizes.getMaxWriteSize(), sizes.getMaxTransactSize()));
  }

  @Test
  void shouldReportThePathWhileConnectedWithAProverbOfItsOwn() throws IOException {
    factory = new SmbDirectTransportFactory("provider=iwarp");
    open();
    assertEquals("iwarp", factory.path(connection).orElseThrow().provider());
    connection.close(true);
    assertFalse(connection.isConnected());
    assertEquals(Optional.empty(), factory.path(connection));
  }

  @Test
  void shouldFailAWaitingRequestWhenTheServerGoes() throws IOException {
    server.fatalOffset = 0;
    open();
    var failure = assertThrows(SMBRuntimeException.class, () -> file.read(new byte[1], 0));
    assertTrue(
        failure.getMessage().contains("the server ended the SMB Direct connection"),
        failure.getMessage());
    assertFalse(connection.isConnected());
  }

  @Test
  void shouldRefuseAnOversizedMessageAndStayConnected() throws IOException {
    open();
    TreeConnect tree = file.getDiskShare().getTreeConnect();
    var request =
        new BulkRequest(
            SMB2MessageCommandCode.SMB2_WRITE,
            tree,
            file.getFileId(),
            0,
            ByteBuffer.allocate(MIB),
            null,
            false);
    var failure = assertThrows(TransportException.class, () -> session.send(request));
    assertTrue(failure.getMessage().contains("the server takes 173910"), failure.getMessage());
    assertEquals(1, file.write(new byte[1], 0));
  }

  @Test
  void shouldNameASettingThatDoesNotExist() {
    factory = new SmbDirectTransportFactory(proverb, "credit=3");
    assertTrue(
        assertThrows(IllegalArgumentException.class, this::open).getMessage().contains("'credit'"));
  }

  @ParameterizedTest
  @CsvSource({
    "files, 445, '', smbdirect://files",
    "files, 7000, credits=8, smbdirect://files:7000?credits=8",
    "2001:db8::1, 445, ?credits=8, smbdirect://[2001:db8::1]?credits=8"
  })
  void shouldLeaveTheDefaultPortToSmbDirect(String host, int port, String settings, String uri) {
    assertEquals(
        uri, new Dialer(null, settings).uri(InetSocketAddress.createUnresolved(host, port)));
  }

  @ParameterizedTest
  @CsvSource({"true, 2", "false, 1"})
  void shouldAskForInvalidationOnlyOfAGrantThatAllowsIt(boolean allowed, int channel)
      throws IOException {
    open();
    var request =
        new BulkRequest(
            SMB2MessageCommandCode.SMB2_WRITE,
            file.getDiskShare().getTreeConnect(),
            file.getFileId(),
            0,
            ByteBuffer.allocate(8),
            new BufferDescriptor(1, 2, 8),
            allowed);
    var body = new SMBBuffer();
    request.writeTo(body);
    assertEquals(
        channel, ByteBuffer.wrap(body.getCompactData()).order(ByteOrder.LITTLE_ENDIAN).getInt(32));
  }
}
