/** The host's TCP, behind interfaces that a simulation can implement. */
@NullMarked
package io.proverb.core.tcp;

import org.jspecify.annotations.NullMarked;
