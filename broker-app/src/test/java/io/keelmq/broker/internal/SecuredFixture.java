package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** Starts a broker with users. Each user's secret is its name followed by {@code -secret}. */
abstract class SecuredFixture extends BrokerFixture {
    static final String USERS = """
            [ops] role = admin
            [watch] role = monitor
            [nobody]
            [shop] publish = orders
            [billing] subscribe = orders; groups = billing
            [other] publish = other; subscribe = other; groups = other, billing_*
            [everything] publish = *; subscribe = *; groups = mine
            """;

    /** A user a line, with its rules between semicolons. */
    void writeUsers(String users) throws IOException {
        PrivateFile.replace(
                usersFile(),
                users.replaceAll("\\[(\\w+)]", "[$1]\nsecret = $1-secret\n")
                        .replace(';', '\n')
                        .getBytes(UTF_8));
    }

    Path usersFile() {
        return root.resolve("users.conf");
    }

    /** With the topic {@code orders}. */
    void startSecured(String... settings) throws IOException {
        if (!Files.exists(usersFile())) {
            writeUsers(USERS);
        }
        startWith(Stream.concat(Stream.of("aclEnable=true", "usersFile=" + usersFile()), Stream.of(settings))
                .toArray(String[]::new));
        as("ops").ok(PutTopicRequest.of(TOPIC, 1, "").encode());
    }

    RawClient as(String user) throws IOException {
        return connect().as(user, user + "-secret");
    }

    /** With a body it is a POST. */
    HttpCall http(String user, String secret, String path, String json) throws IOException {
        String credentials = Base64.getEncoder().encodeToString((user + ":" + secret).getBytes(UTF_8));
        return HttpCall.of(
                broker().httpAddress(),
                (json.isEmpty() ? "GET " : "POST ") + path,
                json.replace('\'', '"'),
                "Host: localhost",
                HttpCall.JSON_TYPE,
                "Authorization: Basic " + credentials);
    }

    HttpCall http(String user, String path, String json) throws IOException {
        return http(user, user + "-secret", path, json);
    }

    List<JSONObject> audit() throws IOException {
        return Files.readAllLines(root.resolve("store/keel/audit.log")).stream()
                .map(JSONObject::parseObject)
                .toList();
    }
}
