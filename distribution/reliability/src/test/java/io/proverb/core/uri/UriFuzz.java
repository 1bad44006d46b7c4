package io.proverb.core.uri;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.proverb.core.context.InstanceSettings;
import io.proverb.iwarp.IwarpProvider;
import io.proverb.reliability.fuzz.Input;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.smbdirect.SmbDirect;
import io.proverb.smcr.SmcR;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Any text is refused, or is a URI that prints as itself and whose settings can be read. No host is
 * looked up.
 */
public final class UriFuzz {
  private static final List<List<Setting<?>>> DECLARED =
      List.of(
          UriSettings.of(new SmbDirect(), List.of(new IwarpProvider())),
          UriSettings.of(new SmcR(), List.of()),
          InstanceSettings.ALL);

  private UriFuzz() {}

  public static void run(Input input) {
    List<Setting<?>> declared = input.oneOf(DECLARED);
    String start = input.flag() ? "a://b?" + input.oneOf(declared).name() + "=" : "";
    ProverbUri uri;
    Settings settings;
    try {
      uri = ProverbUri.parse(start + new String(input.take(4096), StandardCharsets.UTF_8));
      settings = Settings.parse(declared, uri.settings());
    } catch (IllegalArgumentException e) {
      assertEquals(IllegalArgumentException.class, e.getClass(), "a library's exception got out");
      return;
    }
    assertEquals(uri.settings(), ProverbUri.parse(uri.toString()).settings());
    assertEquals(uri.port(), ProverbUri.parse(uri.withoutSettings()).port());
    declared.forEach(setting -> assertNotNull(settings.get(setting)));
  }
}
