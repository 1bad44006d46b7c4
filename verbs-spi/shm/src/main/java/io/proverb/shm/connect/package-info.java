/** The connection manager: both ends of a managed connection. */
@NullMarked
package io.proverb.shm.connect;

import org.jspecify.annotations.NullMarked;
