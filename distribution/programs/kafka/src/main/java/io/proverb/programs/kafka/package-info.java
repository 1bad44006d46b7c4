/** Kafka clients that know nothing of Proverb. */
@NullMarked
package io.proverb.programs.kafka;

import org.jspecify.annotations.NullMarked;
