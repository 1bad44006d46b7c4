/** The device: queue pairs, completion queues, and the channels that carry their requests. */
@NullMarked
package io.proverb.shm.queue;

import org.jspecify.annotations.NullMarked;
