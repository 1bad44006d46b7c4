/** A driver's registered memory, and the tables by which peers check their access to it. */
@NullMarked
package io.proverb.shm.memory;

import org.jspecify.annotations.NullMarked;
