package io.proverb.shm.queue;

/** What a queue pair tells the connection manager that connects it. */
public interface ManagedConnection {
  /** The queue pair has a channel that is up. */
  void onChannelUp(PeerChannel channel);

  /** The queue pair has failed or closed, so a handshake that is under way stops. */
  void hangUp();
}
