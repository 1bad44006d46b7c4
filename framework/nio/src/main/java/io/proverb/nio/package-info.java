/**
 * {@code java.nio} channels over any stream protocol. Start at {@link
 * io.proverb.nio.ProverbChannels}.
 */
@NullMarked
package io.proverb.nio;

import org.jspecify.annotations.NullMarked;
