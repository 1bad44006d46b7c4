/** Compares each program with and without the agent. */
@NullMarked
package io.proverb.programs.bench;

import org.jspecify.annotations.NullMarked;
