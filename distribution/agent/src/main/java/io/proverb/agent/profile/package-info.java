/** The agent's argument. */
@NullMarked
package io.proverb.agent.profile;

import org.jspecify.annotations.NullMarked;
