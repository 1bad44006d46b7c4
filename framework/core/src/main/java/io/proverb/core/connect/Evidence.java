package io.proverb.core.connect;

import io.proverb.core.uri.UriSettings;
import io.proverb.settings.Settings;

/** How a peer has shown that it speaks a protocol, strongest first. */
public enum Evidence {
  /** It was met at the local rendezvous. */
  LOCAL,
  /** It was met through a connection manager. */
  REMOTE,
  /** It sent the TCP option, as a kernel does too. */
  OPTION,
  /** The user set {@code discovery=assume}. */
  ASSUMED,
  /** It has not. */
  NONE;

  /** The evidence for a peer that was not met. */
  public static Evidence withoutMeeting(boolean optionAgreed, Settings settings) {
    if (optionAgreed) {
      return OPTION;
    }
    return settings.get(UriSettings.DISCOVERY) == UriSettings.Discovery.ASSUME ? ASSUMED : NONE;
  }
}
