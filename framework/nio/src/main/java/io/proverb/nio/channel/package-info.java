/** The provider, its channels and their socket adaptors. */
@NullMarked
package io.proverb.nio.channel;

import org.jspecify.annotations.NullMarked;
