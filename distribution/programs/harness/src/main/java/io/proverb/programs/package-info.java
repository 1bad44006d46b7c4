/** Starts programs on hosts that are network namespaces, with or without the agent. */
@NullMarked
package io.proverb.programs;

import org.jspecify.annotations.NullMarked;
