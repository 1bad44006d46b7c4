/** What stands behind {@code java.net.Socket} and {@code ServerSocket}. */
@NullMarked
package io.proverb.agent.socket;

import org.jspecify.annotations.NullMarked;
