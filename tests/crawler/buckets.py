"""A real S3 server on loopback, which can be made to fail."""

import logging
import threading
import time
import uuid


class S3Server:
    def __init__(self) -> None:
        import boto3
        from moto.server import DomainDispatcherApplication, create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._app = DomainDispatcherApplication(create_backend_app)
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self._failure, self._fails_until, self.requests = "", 0.0, []
        endpoint = f"http://127.0.0.1:{self._server.port}"
        # With keys at hand, no client looks for them at a cloud's metadata address.
        self.variables = {
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": endpoint,
        }
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id="test", aws_secret_access_key="test"
        )

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def new_bucket(self):
        self._fails_until, self.name = 0, uuid.uuid4().hex
        self.url = f"s3://{self.name}"
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, content):
        self.client.put_object(Bucket=self.name, Key=key, Body=content)

    def objects(self, url):
        """The type and content of each object whose URL starts so, by key."""
        listed = self.client.list_objects_v2(Bucket=self.name, Prefix=url[len(self.url) + 1 :]).get("Contents", [])
        found = {each["Key"]: self.client.get_object(Bucket=self.name, Key=each["Key"]) for each in listed}
        return {key: (each["ContentType"], each["Body"].read()) for key, each in found.items()}

    def fail(self, seconds, status="503 Service Unavailable"):
        self._failure, self._fails_until = status, time.monotonic() + seconds

    def _answer(self, request, start):
        self.requests.append((request["REQUEST_METHOD"], request["PATH_INFO"]))
        if time.monotonic() >= self._fails_until:
            return self._app(request, start)
        request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
        start(self._failure, [("Content-Length", "0")])
        return []
