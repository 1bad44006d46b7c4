/** The links to one peer, and the rings, keys and tokens that its connections hold. */
@NullMarked
package io.proverb.smcr.group;

import org.jspecify.annotations.NullMarked;
