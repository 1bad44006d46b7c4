/** How two ends learn, out of band, that both speak a protocol. */
@NullMarked
package io.proverb.core.discovery;

import org.jspecify.annotations.NullMarked;
