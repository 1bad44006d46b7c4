/** Outgoing connections, and the handshake on a TCP connection. */
@NullMarked
package io.proverb.core.connect;

import org.jspecify.annotations.NullMarked;
