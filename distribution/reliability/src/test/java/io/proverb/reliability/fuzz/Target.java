package io.proverb.reliability.fuzz;

import io.proverb.cli.TransferFuzz;
import io.proverb.core.uri.UriFuzz;
import io.proverb.gateway.Smb2Fuzz;
import io.proverb.iwarp.IwarpFuzz;
import io.proverb.shm.ControlFuzz;

/**
 * The fuzz targets. Each catches the errors that its parser documents, so any exception is a
 * finding.
 */
public enum Target {
  SMBDIRECT(InjectionFuzz::smbDirect),
  LLC_CDC(InjectionFuzz::smcR),
  CLC(ClcFuzz::run),
  IWARP(IwarpFuzz::run),
  SMB2(Smb2Fuzz::run),
  SHM(ControlFuzz::run),
  URI(UriFuzz::run),
  TRANSFER(TransferFuzz::run);

  private interface Body {
    void run(Input input) throws Exception;
  }

  private final Body body;

  Target(Body body) {
    this.body = body;
  }

  void run(byte[] data) throws Exception {
    body.run(new Input(data));
  }

  /** Jazzer's entry point, for the target that {@code -Dtarget} names. */
  public static void fuzzerTestOneInput(byte[] data) throws Exception {
    valueOf(System.getProperty("target")).run(data);
  }
}
