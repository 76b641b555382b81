package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;

/** Makes one HTTP request over a plain socket, which lets a test choose every header. */
record HttpCall(int status, String head, String body) {
    static final String JSON_TYPE = "Content-Type: application/json";

    static HttpCall get(InetSocketAddress server, String path) throws IOException {
        return of(server, "GET " + path, "", "Host: localhost");
    }

    /** The JSON may be written with single quotes. */
    static HttpCall post(InetSocketAddress server, String path, String json) throws IOException {
        return of(server, "POST " + path, json.replace('\'', '"'), "Host: localhost", JSON_TYPE);
    }

    static HttpCall of(InetSocketAddress server, String start, String body, String... headers) throws IOException {
        try (Socket socket = new Socket(server.getAddress(), server.getPort())) {
            socket.setSoTimeout(20_000);
            String head = String.join("\r\n", headers) + "\r\nContent-Length: " + body.getBytes(UTF_8).length;
            socket.getOutputStream().write((start + " HTTP/1.1\r\n" + head + "\r\n\r\n" + body).getBytes(UTF_8));
            String[] response = new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
            return new HttpCall(Integer.parseInt(response[0].substring(9, 12)), response[0], response[1]);
        }
    }

    JSONObject json() {
        assertThat(status).as(body).isEqualTo(200);
        return JSONObject.parseObject(body);
    }

    List<JSONObject> list(String name) {
        return json().getJSONArray(name).stream().map(JSONObject.class::cast).toList();
    }

    void isRefused(int code, String cause) {
        assertThat(status).as(body).isEqualTo(code);
        assertThat(JSONObject.parseObject(body).getString("error")).contains(cause);
    }
}
