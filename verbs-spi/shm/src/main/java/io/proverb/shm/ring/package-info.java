/** A ring of entries between two processes, and how its writer wakes its reader. */
@NullMarked
package io.proverb.shm.ring;

import org.jspecify.annotations.NullMarked;
