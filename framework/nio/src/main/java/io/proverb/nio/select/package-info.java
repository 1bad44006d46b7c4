/** A level-triggered selector on top of an event loop. */
@NullMarked
package io.proverb.nio.select;

import org.jspecify.annotations.NullMarked;
