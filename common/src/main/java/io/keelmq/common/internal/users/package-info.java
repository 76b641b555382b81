/** Defines users and their permissions, and reads the file that holds them. */
@NullMarked
package io.keelmq.common.internal.users;

import org.jspecify.annotations.NullMarked;
