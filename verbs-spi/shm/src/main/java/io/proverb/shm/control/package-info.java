/** The Unix sockets by which processes find each other and pass descriptors. */
@NullMarked
package io.proverb.shm.control;

import org.jspecify.annotations.NullMarked;
