/**
 * SMC-R: a byte stream over RDMA writes, set up on a TCP connection.
 *
 * <p>A {@code Handshake} finds or makes a {@code LinkGroup}, takes a {@code Reservation} in it and
 * ends with a {@code SmcStream}. The stream reads from its {@code ReceiveRing} and writes through
 * its {@code Transmitter}, which competes with the group's other streams for the slots and {@code
 * Credits} of one {@code Link}. A {@code SharedStream} has its cursors in shared words instead. The
 * numbered work-request rules are explained in {@code docs/contributing/smc-r-rules.md}.
 */
@NullMarked
package io.proverb.smcr;

import org.jspecify.annotations.NullMarked;
