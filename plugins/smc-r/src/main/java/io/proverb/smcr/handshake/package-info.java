/** The CLC handshake, which finds or makes a link group and ends with a stream or a Decline. */
@NullMarked
package io.proverb.smcr.handshake;

import org.jspecify.annotations.NullMarked;
