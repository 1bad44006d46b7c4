package io.proverb.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C compiler check all that the provider assumes of rdma-core and Linux. */
class HeadersTest {
  private static final List<String> HEADERS =
      List.of(
          "stddef.h", "errno.h", "fcntl.h", "sys/mman.h", "infiniband/verbs.h", "rdma/rdma_cma.h");

  @TempDir Path directory;

  @BeforeEach
  void needHeaders() throws Exception {
    String errors = compile(List.of());
    assumeFalse(lacksHeader(errors), () -> "needs libibverbs-dev and librdmacm-dev: " + errors);
    assertEquals("", errors);
  }

  private static boolean lacksHeader(String errors) {
    return HEADERS.stream().anyMatch(header -> errors.contains(header + ": No such file"));
  }

  @Test
  void shouldNotTakeAnotherErrorForAMissingHeader() throws Exception {
    assertFalse(lacksHeader(compile(List.of("undeclared"))));
  }

  @Test
  void shouldMatchEveryOffsetAndSize() throws Exception {
    List<String> claims = new ArrayList<>();
    constants(Field.class).values().forEach(field -> claims.add(claim((Field) field)));
    assertTrue(claims.size() > 90);
    assertEquals("", compile(claims));
  }

  @Test
  void shouldMatchEveryConstant() throws Exception {
    List<String> claims = new ArrayList<>();
    constants(C.class).forEach((name, value) -> claims.add(name + " == " + value));
    assertTrue(claims.size() > 90);
    assertEquals("", compile(claims));
  }

  @Test
  void shouldNoticeWrongOffset() throws Exception {
    String errors = compile(List.of(claim(new Field("ibv_wc", "status", 12, 4))));
    assertTrue(errors.contains("static assertion failed"), errors);
  }

  @Test
  void shouldFindEveryFunction() throws VerbsException {
    Call.findIn(Call.libraries());
    assertEquals(
        Call.values().length,
        Stream.of(Call.values()).map(call -> call.address().address()).distinct().count());
  }

  private static String claim(Field field) {
    return field.member().isEmpty()
        ? "sizeof(struct %s) == %d".formatted(field.struct(), field.size())
        : "offsetof(struct %1$s, %2$s) == %3$d && sizeof(((struct %1$s *) 0)->%2$s) == %4$d"
            .formatted(field.struct(), field.member(), field.offset(), field.size());
  }

  private static Map<String, Object> constants(Class<?> holder) throws IllegalAccessException {
    Map<String, Object> constants = new TreeMap<>();
    for (var field : holder.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        constants.put(field.getName(), field.get(null));
      }
    }
    return constants;
  }

  /** Returns the compiler's errors. */
  private String compile(List<String> claims) throws Exception {
    List<String> lines = new ArrayList<>();
    HEADERS.forEach(header -> lines.add("#include <" + header + ">"));
    claims.forEach(claim -> lines.add("_Static_assert(%1$s, \"%1$s\");".formatted(claim)));
    Path probe = Files.write(directory.resolve("probe.c"), lines);
    ProcessBuilder command = new ProcessBuilder("gcc", "-fsyntax-only", "-w", probe.toString());
    command.environment().put("LC_ALL", "C");
    Process gcc;
    try {
      gcc = command.redirectErrorStream(true).start();
    } catch (IOException e) {
      return abort("needs gcc: " + e.getMessage());
    }
    String output = new String(gcc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return gcc.waitFor() == 0 ? "" : "gcc failed: " + output;
  }
}
