/** The instance that applications hold, and how it is opened and inspected. */
@NullMarked
package io.proverb.core.instance;

import org.jspecify.annotations.NullMarked;
