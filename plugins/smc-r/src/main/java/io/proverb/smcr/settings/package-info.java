/** The protocol's settings. */
@NullMarked
package io.proverb.smcr.settings;

import org.jspecify.annotations.NullMarked;
