/**
 * Native calls, error numbers, the memlock limit, and native descriptors in a reactor. Call {@link
 * io.proverb.linux.Native#link} first; only {@link io.proverb.linux.Memlock} works without it.
 */
@NullMarked
package io.proverb.linux;

import org.jspecify.annotations.NullMarked;
