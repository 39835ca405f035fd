"""How one program became another, as a chain of steps that can be checked one by one."""
