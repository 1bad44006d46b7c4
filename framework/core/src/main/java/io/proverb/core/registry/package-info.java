/** The installed revisions of protocols and providers. */
@NullMarked
package io.proverb.core.registry;

import org.jspecify.annotations.NullMarked;
