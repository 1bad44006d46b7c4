/** An established connection: its two rings, their cursors, and how it closes. */
@NullMarked
package io.proverb.smcr.stream;

import org.jspecify.annotations.NullMarked;
