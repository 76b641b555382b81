/** The typed settings from which a broker is built. */
@NullMarked
package io.keelmq.broker.internal.config;

import org.jspecify.annotations.NullMarked;
