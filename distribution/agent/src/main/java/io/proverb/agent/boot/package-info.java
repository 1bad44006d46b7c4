/** What runs on the program's class path: the entry point, and the making of the agent's module. */
@NullMarked
package io.proverb.agent.boot;

import org.jspecify.annotations.NullMarked;
