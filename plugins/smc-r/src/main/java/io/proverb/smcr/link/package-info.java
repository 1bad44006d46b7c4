/** One queue pair to a peer: its queues, credits and keepalive, and the port that it is on. */
@NullMarked
package io.proverb.smcr.link;

import org.jspecify.annotations.NullMarked;
