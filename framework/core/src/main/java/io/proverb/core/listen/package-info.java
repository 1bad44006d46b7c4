/** Listeners, by TCP and through the connection manager. */
@NullMarked
package io.proverb.core.listen;

import org.jspecify.annotations.NullMarked;
