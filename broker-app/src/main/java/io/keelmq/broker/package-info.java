/** The broker inside another program: {@link io.keelmq.broker.EmbeddedBroker}. Nothing in the {@code internal} packages is API. */
@NullMarked
package io.keelmq.broker;

import org.jspecify.annotations.NullMarked;
