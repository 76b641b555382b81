/** The HTTP port: health, metrics, the operations API and the console. */
@NullMarked
package io.keelmq.http.internal;

import org.jspecify.annotations.NullMarked;
