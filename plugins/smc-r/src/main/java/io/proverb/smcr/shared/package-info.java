/** An established connection whose cursors are words in memory that both ends have mapped. */
@NullMarked
package io.proverb.smcr.shared;

import org.jspecify.annotations.NullMarked;
