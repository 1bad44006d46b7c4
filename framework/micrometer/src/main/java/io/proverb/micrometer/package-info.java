/** Proverb's metrics as Micrometer meters. */
@NullMarked
package io.proverb.micrometer;

import org.jspecify.annotations.NullMarked;
