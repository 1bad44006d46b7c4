/** How threads wait: who polls a shard, the wait strategies, and the event loop. */
@NullMarked
package io.proverb.core.poll;

import org.jspecify.annotations.NullMarked;
