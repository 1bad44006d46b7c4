/** What an instance keeps: its settings and limits, and on each shard its drivers and sessions. */
@NullMarked
package io.proverb.core.context;

import org.jspecify.annotations.NullMarked;
