/** The core's settings. */
@NullMarked
package io.keelmq.core.internal.config;

import org.jspecify.annotations.NullMarked;
