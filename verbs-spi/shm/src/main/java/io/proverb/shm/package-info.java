/**
 * Verbs between processes of one user on one host.
 *
 * <p>Each driver keeps all its registered memory in one {@code Heap}, whose head describes its keys
 * and queue pairs. Two drivers that talk share a {@code PeerChannel}, and map each other's heap.
 * The initiator of a request does the adapter's work: it checks the peer's tables, copies, and
 * announces a send on the channel's ring. Unix sockets serve only to meet, to pass descriptors and
 * to wake.
 */
@NullMarked
package io.proverb.shm;

import org.jspecify.annotations.NullMarked;
