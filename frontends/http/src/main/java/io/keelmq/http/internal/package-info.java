/** Serves the HTTP port: health checks, metrics, the JSON API and the console. */
@NullMarked
package io.keelmq.http.internal;

import org.jspecify.annotations.NullMarked;
