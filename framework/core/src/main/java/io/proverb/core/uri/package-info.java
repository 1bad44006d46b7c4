/** URIs and their settings. */
@NullMarked
package io.proverb.core.uri;

import org.jspecify.annotations.NullMarked;
