/** What the sockets share with the Netty channels. It is not for applications. */
@NullMarked
package io.proverb.sockets.internal;

import org.jspecify.annotations.NullMarked;
