/** The changes to the JDK's classes and to Netty's. */
@NullMarked
package io.proverb.agent.hook;

import org.jspecify.annotations.NullMarked;
