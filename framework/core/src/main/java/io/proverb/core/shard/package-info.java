/** A shard: its lock, completion routing, timers and channels. */
@NullMarked
package io.proverb.core.shard;

import org.jspecify.annotations.NullMarked;
