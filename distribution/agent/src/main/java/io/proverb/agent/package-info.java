/** Starts the agent inside its own module, and accounts for what it takes. */
@NullMarked
package io.proverb.agent;

import org.jspecify.annotations.NullMarked;
