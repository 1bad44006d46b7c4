/** Counters, and how they reach an operator. */
@NullMarked
package io.proverb.core.status;

import org.jspecify.annotations.NullMarked;
