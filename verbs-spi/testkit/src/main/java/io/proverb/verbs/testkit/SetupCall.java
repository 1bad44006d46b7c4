package io.proverb.verbs.testkit;

import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.Route;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;

/** The calls into a provider that a {@link SimulatedHost} can be told to fail. */
public enum SetupCall {
  /** {@link VerbsProvider#open}, which fails with {@code UNAVAILABLE}. */
  OPEN(VerbsException.Reason.UNAVAILABLE),
  /** {@link Driver#listen}. */
  LISTEN(VerbsException.Reason.NO_RESOURCES),
  /** {@link Driver#resolve}, which reports {@code UNREACHABLE}. */
  RESOLVE(VerbsException.Reason.UNREACHABLE),
  /** {@link Device#createDomain}. */
  CREATE_DOMAIN(VerbsException.Reason.NO_RESOURCES),
  /** {@link Device#createCompletionQueue}. */
  CREATE_COMPLETION_QUEUE(VerbsException.Reason.NO_RESOURCES),
  /** {@link ProtectionDomain#allocate}, {@code reserve} and {@code share}. */
  ALLOCATE(VerbsException.Reason.NO_RESOURCES),
  /** {@link ProtectionDomain#createWindow}. */
  CREATE_WINDOW(VerbsException.Reason.NO_RESOURCES),
  /** Making a queue pair, managed or direct. */
  CREATE_QUEUE_PAIR(VerbsException.Reason.NO_RESOURCES),
  /** {@link Route#connect} and {@link QueuePair#connect}. */
  CONNECT(VerbsException.Reason.DEVICE_FAILURE),
  /** {@link ConnectRequest#accept}. */
  ACCEPT(VerbsException.Reason.DEVICE_FAILURE),
  /** {@link QueuePair#map}. */
  MAP(VerbsException.Reason.NO_RESOURCES),
  /** {@link SharedMemory#commit}, by this host's end. */
  COMMIT(VerbsException.Reason.NO_RESOURCES);

  final VerbsException.Reason reason;

  SetupCall(VerbsException.Reason reason) {
    this.reason = reason;
  }
}
