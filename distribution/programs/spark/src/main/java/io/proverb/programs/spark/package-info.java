/** A Spark job that knows nothing of Proverb. */
@NullMarked
package io.proverb.programs.spark;

import org.jspecify.annotations.NullMarked;
