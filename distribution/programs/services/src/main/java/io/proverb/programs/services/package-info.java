/** Servers and clients that know nothing of Proverb. */
@NullMarked
package io.proverb.programs.services;

import org.jspecify.annotations.NullMarked;
