"""A server with several users. With the token, `X-User` names one; the owner may do anything."""

CONFIG = """
from jupyter_server.auth import Authorizer, PasswordIdentityProvider, User

class Named(PasswordIdentityProvider):
    async def get_user_token(self, handler):
        user = await super().get_user_token(handler)
        name = handler.request.headers.get("X-User")
        return User(name) if user and name else user

    def get_user_cookie(self, handler):
        return None

class ByName(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        if user.username.startswith("reader"):
            return action == "read"
        return action != "execute" or not user.username.startswith("guest")

c.ServerApp.identity_provider_class = Named
c.ServerApp.authorizer_class = ByName
"""


def with_users(folder):
    """Arguments for a server on which `reader*` may read, and `guest*` may read and write."""
    (config := folder / "users.py").write_text(CONFIG)
    return [f"--config={config}"]
